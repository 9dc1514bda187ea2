"""The limits on what we read, each well above real use. docs/inputs.md states them."""

MEGABYTE = 1024 * 1024

RECORD_BYTES = 64 * MEGABYTE
"""One line of JSON Lines, one table cell or one XML record."""
DOCUMENT_BYTES = 1024 * MEGABYTE
"""A JSON document, or a workbook once unpacked: both must be read whole."""
ARCHIVE_DEPTH = 4
"""Archives inside archives."""
EXPANSION = 10_000
"""Unpacked size over size on disk. Wiki histories, which repeat each page, reach about 1,000."""
EXPANSION_FLOOR_BYTES = 64 * MEGABYTE
"""Anything may unpack to this size."""
MODEL_BYTES = 1024 * MEGABYTE
"""A model file, unpacked."""
