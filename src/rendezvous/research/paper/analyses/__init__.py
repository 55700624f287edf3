"""The paper's analyses of data and predictions, one module for each table. None of them needs PyTorch."""
