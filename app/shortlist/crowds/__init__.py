"""Workers that are programs. They reach the service as any outside worker would."""
