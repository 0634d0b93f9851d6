"""Made-up votes whose true parameters are known."""
