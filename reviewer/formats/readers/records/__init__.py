"""A record for each image, holding a list of objects or parallel lists, in JSON, JSON Lines or Parquet.

`arrangement` splits a file into records. From a sample `outline` finds the objects, and `fields` says
which fields to load, with what `producers` knows of the tool that wrote them. `from_json` or `from_parquet`
loads those fields into a `LoadedFields`, and `table` makes `Labels` of it by the producer's `conventions`.
"""
