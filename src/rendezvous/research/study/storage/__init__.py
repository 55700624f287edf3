"""How a study is stored. All of its SQL is here, and none of its rules."""
