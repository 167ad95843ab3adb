"""Hands each kind of intent to its editor."""

from collections.abc import Callable
from typing import Any

from tunediff.engine.editors.compose import set_container_option
from tunediff.engine.editors.database import set_database_option
from tunediff.engine.editors.diff import diffs_between
from tunediff.engine.editors.draft import Draft, UnsafeEditError
from tunediff.engine.editors.launch import change_launch, set_jvm_option
from tunediff.engine.editors.nginx.backlog import set_backlog, set_reuseport
from tunediff.engine.editors.nginx.directive import set_directive
from tunediff.engine.editors.nginx.keepalive import pool_upstream
from tunediff.engine.editors.nginx.upstream import set_upstream
from tunediff.engine.editors.outcome import Outcome, OverriddenError
from tunediff.engine.editors.spring.logback import cap_log_size, log_asynchronously
from tunediff.engine.editors.spring.property import remove_property, set_property
from tunediff.engine.editors.sysctl import set_sysctl
from tunediff.engine.editors.sysctl_lines import mend_sysctl, remove_sysctl
from tunediff.engine.editors.system import devices
from tunediff.engine.editors.system.fstab import set_mount_options
from tunediff.engine.editors.system.grub import set_kernel_argument
from tunediff.engine.editors.system.limits import set_login_limit
from tunediff.engine.editors.systemd import set_unit_limit
from tunediff.engine.formats.observed import HOST_ROOT, Observations
from tunediff.engine.model import fixes

EDITORS: dict[type, Callable[[Draft, Observations, Any], Outcome]] = {
    fixes.SetSysctl: set_sysctl,
    fixes.SetNginxDirective: set_directive,
    fixes.SetNginxBacklog: set_backlog,
    fixes.PoolNginxUpstream: pool_upstream,
    fixes.SetSpringProperty: set_property,
    fixes.SetUnitLimit: set_unit_limit,
    fixes.RemoveSysctl: remove_sysctl,
    fixes.MendSysctl: mend_sysctl,
    fixes.SetNginxReuseport: set_reuseport,
    fixes.SetNginxUpstream: set_upstream,
    fixes.RemoveSpringProperty: remove_property,
    fixes.SetJvmOption: set_jvm_option,
    fixes.LogAsynchronously: log_asynchronously,
    fixes.CapLogSize: cap_log_size,
    fixes.SetLoginLimit: set_login_limit,
    fixes.SetContainerOption: set_container_option,
    fixes.SetDatabaseOption: set_database_option,
    fixes.SetMountOptions: set_mount_options,
    fixes.SetIoScheduler: devices.set_io_scheduler,
    fixes.SetSysfs: devices.set_sysfs,
    fixes.SetNicOption: devices.set_nic_option,
    fixes.SetIrqAffinity: devices.set_irq_affinity,
    fixes.SetKernelArgument: set_kernel_argument,
}


def edit(draft: Draft, host: Observations, intent: fixes.Intent) -> Outcome:
    """Raises UnsafeEditError or ConfigError where the fix has to be made by hand."""
    if isinstance(intent, fixes.ChangeByHand):
        undo = f"# To undo it\n{intent.undo}"
        raise UnsafeEditError(f"Change {intent.setting} by hand.", f"{intent.change}\n\n{undo}")
    editor = EDITORS.get(type(intent))
    if editor is None:
        raise UnsafeEditError("Make this change by hand.")
    service = host.service(getattr(intent, "service", ""))
    if service is None or isinstance(intent, fixes.SetJvmOption):
        return editor(draft, host, intent)
    own = draft if service.root == HOST_ROOT else Draft(host.files_in(service.root))
    try:
        outcome = editor(own, host, intent)
    except OverriddenError as override:
        return change_launch(draft, host, service, override)
    if own is draft:
        return outcome
    # A container's paths mean nothing on the host, so its diff is advice and not a change.
    raise UnsafeEditError(
        f"{service.name} runs in a container. Make this change in its image or in the file "
        "mounted into it, then recreate the container.",
        diffs_between(own, outcome.draft),
    )
