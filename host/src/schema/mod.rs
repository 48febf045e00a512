//! JSON Schemas, and the replies that are held to them.
