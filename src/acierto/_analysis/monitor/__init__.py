"""Is the model still as good, on other rows?"""
