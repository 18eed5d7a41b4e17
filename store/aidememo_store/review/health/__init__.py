"""What a store holds, and what in it needs tidying."""
