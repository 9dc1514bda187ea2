"""Files as people have them: archives, tables, XML and JSON in; atomic writes out."""
