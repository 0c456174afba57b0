"""How often each strategy is right, and what that costs, beside published methods."""
