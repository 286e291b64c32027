"""Laws: equations with few terms in the user's own coordinates, and the search for them. See docs/method/laws.md."""
