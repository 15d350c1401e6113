//go:build !linux

package atomicfile

import "os"

func createPrepared(string, func(*os.File)) bool { return false }
func foreseeRename(string) error                 { return nil }
func keepAttributes(*os.File, string) error      { return nil }
