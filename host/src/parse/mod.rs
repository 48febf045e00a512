//! Finds the `MEDIA:` tokens in a message.
