// Package atomicfile reads and replaces files so that a write is whole or absent,
// whoever else writes and whenever the process dies.
//
// [Update] locks, reads, calls the edit, writes a temporary file, syncs it,
// renames it over the old one and syncs the directory. The lock and the temporary
// file are beside the file, and their names begin with a dot, which hides them
// from the kubelet. A writer that is killed leaves them behind, and the next one
// removes them. A [Batch] does the same for several files.
//
// A symbolic link is followed and stays a link. The new file has the mode, owner
// and group of the old one; on Linux also its ACL, SELinux label and other
// extended attributes; on Windows its access list. If one of those cannot be
// kept, or the file is a mount point or has other hard links, it is left as it is
// and the error says why.
//
// An error is a [safecfg.Problem], or wraps that of the operating system.
package atomicfile
