"""What workers are shown, made safe and anonymous. No SQL or HTTP."""
