"""Whom does a model treat unfairly, and on which contributions?

```python
audit = audit_records("edits", read_edits("labelled.jsonl"), ["edits", "svc.evenhand"])
for finding in audit.models[1].findings:
    print(finding.message)
```
"""

from evenhand.audit.engine import Audit
from evenhand.audit.kinds import audit_records
from evenhand.audit.models import Function
from evenhand.audit.ores import Ores
from evenhand.audit.results import Finding, ModelAudit
from evenhand.audit.subject import Outcome
from evenhand.audit.tables import audit_table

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
