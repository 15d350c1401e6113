package sweep

import "github.com/safecfg/safecfg"

const codeUnpinned safecfg.Code = "unpinned-command"
