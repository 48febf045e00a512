//! The reader of Office files in medialens: their pages, pictures and what was left out.
