package componentconfig

import (
	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema/component"
)

// The codes of this package, beside those of package safecfg. Test for one with [errors.Is].
const (
	ErrOpenAccess   safecfg.Code = component.ErrOpenAccess   // more people get in, or data is no longer encrypted
	ErrLockOut      safecfg.Code = component.ErrLockOut      // the API server, the nodes or the users no longer get in
	ErrStrandedData safecfg.Code = component.ErrStrandedData // stored data may need a key or provider that is gone
	ErrExposed      safecfg.Code = "exposed-credentials"     // the file's mode lets others read an encryption key
	ErrOverridden   safecfg.Code = component.ErrOverridden   // a flag of the kubelet overrides the field
	ErrCPUState     safecfg.Code = component.ErrCPUState     // a warning: the kubelet's cpu_manager_state must be removed
	ErrFatalFlag    safecfg.Code = release.ErrFatalFlag      // a feature gate is unknown, or locked
	ErrFlagVersion  safecfg.Code = release.ErrFlagVersion    // only other releases have the feature gate
)
