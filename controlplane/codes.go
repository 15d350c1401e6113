package controlplane

import (
	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/release"
)

// The codes of a command that would not work. Test for one with [errors.Is].
const (
	ErrFatalFlag         safecfg.Code = release.ErrFatalFlag   // the program would exit on its flags
	ErrFlagVersion       safecfg.Code = release.ErrFlagVersion // only other releases have the name
	ErrUnknownFlag       safecfg.Code = release.ErrUnknownFlag // no release has the flag
	ErrRepeatedFlag      safecfg.Code = "repeated-flag"        // a repeat of the flag would be dropped or reordered
	ErrNotMounted        safecfg.Code = "not-mounted"          // no mount covers the path in a flag
	ErrUndefinedVariable safecfg.Code = "undefined-variable"   // a flag refers to a variable that the container lacks
	ErrAmbiguousCommand  safecfg.Code = "ambiguous-command"    // it is unclear what a word belongs to
	ErrManagedFlag       safecfg.Code = "managed-flag"         // a managed flag would override a user's
)

// The codes of a change that works, but that must be asked for with [Command.Allow].
const (
	ErrOpenAccess   safecfg.Code = "open-access"   // more people get in
	ErrLockOut      safecfg.Code = "lock-out"      // the administrator or the nodes no longer get in
	ErrStrandedData safecfg.Code = "stranded-data" // stored data is no longer found, or cannot be read
	ErrOtherFile    safecfg.Code = "other-file"    // the encryption or authorization configuration is another file, which is not read
)
