"""What agents talk about: drawn sprites, the dSprites file, or a user's own."""
