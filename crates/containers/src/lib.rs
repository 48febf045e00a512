//! What archives and mail hold, for medialens: their members, within limits.
