"""Whom does a model treat unfairly, and on which contributions?

```python
audit = audit_records("edits", read_edits("labelled.jsonl"), ["edits", "svc.evenhand"])
for finding in audit.models[1].findings:
    print(finding.message)
```
"""

from typing import TYPE_CHECKING, Any

from evenhand.audit.engine import Audit, audit_records
from evenhand.audit.models import Function
from evenhand.audit.results import Finding, ModelAudit
from evenhand.audit.tables import audit_table
from evenhand.personas import Outcome

if TYPE_CHECKING:
    from evenhand.edits.model.ores import Ores

__all__ = [
    "Audit",
    "Finding",
    "Function",
    "ModelAudit",
    "Ores",
    "Outcome",
    "audit_records",
    "audit_table",
]


def __getattr__(name: str) -> Any:
    """``Ores`` loads on first use, since it brings its whole kind with it."""
    if name != "Ores":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from evenhand.edits.model.ores import Ores

    return Ores
