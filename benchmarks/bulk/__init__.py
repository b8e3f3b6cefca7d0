"""What many files cost: in the pool, on Ray and in memory."""
