package atomicfile

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"
)

// Programs built on different releases edit the same files, and must agree on
// the names and the marker here. This is version 1 of that agreement:
//
//   - A writer of NAME holds an exclusive flock on .NAME.safecfg.lock (on Windows,
//     a lock on its first byte), and has checked that the file it locked still has
//     that name. Only the holder removes it. Its content does not matter.
//   - Only the holder uses .NAME.safecfg.tmp.
//   - A writer that takes kubectl's NAME.lock does so only while it is the holder,
//     and makes it a hard link to its own lock or else a file that begins with
//     markerLine. So a NAME.lock of either kind that a new holder finds was left by
//     a dead one. Any other NAME.lock is somebody else's, and is never broken.
//
// A release that changes the last rule must change the number in markerLine;
// older ones then wait for its lock as they do for kubectl's.
const (
	markerLine = "safecfg lock 1\n"
	marker     = markerLine + "If no edit is running, the next one removes this file.\n"
	lockSuffix = ".safecfg.lock"
)

func lockName(path string) string        { return hiddenSibling(path, lockSuffix) }
func tempName(path string) string        { return hiddenSibling(path, ".safecfg.tmp") }
func kubectlLockName(path string) string { return path + ".lock" }

// hiddenSibling names a file beside path that the kubelet ignores. A name too
// long to be extended is replaced by its SHA-256.
func hiddenSibling(path, suffix string) string {
	const longest = 128
	dir, name := filepath.Split(path)
	if len(name) > longest {
		// Lower case, for file systems on which two spellings are one file.
		sum := sha256.Sum256([]byte(strings.ToLower(name)))
		name = hex.EncodeToString(sum[:])
	}
	return dir + "." + name + suffix
}
