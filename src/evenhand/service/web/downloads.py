"""Tables that a browser saves."""

import io

from fastapi import Response

from evenhand.files.writers import Rows, write_csv


def csv_reply(rows: Rows, name: str) -> Response:
    write_csv(file := io.BytesIO(), rows)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(file.getvalue(), media_type="text/csv", headers=headers)
