//! The standard states and ops of fud3, and the natives behind them.
