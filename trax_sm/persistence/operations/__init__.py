"""The calls that an operator makes on a store. They block, and raise StoreError on failure."""
