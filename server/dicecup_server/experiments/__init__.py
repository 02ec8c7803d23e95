"""Questions about bots and positions: `sweep`, `tune`, `speedup`, `hint` and `rollout`."""
