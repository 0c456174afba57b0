"""Published methods that the strategies are measured against."""
