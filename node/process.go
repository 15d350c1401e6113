package node

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// listeners returns the inodes of the sockets that would accept a connection to u.
// A process that takes another's place has a new socket, however quickly it does so.
// The kernel lists these to anybody, even where the processes are out of sight.
func listeners(u *url.URL) ([]string, error) {
	const listening = "0A"
	host, _ := netip.ParseAddr(u.Hostname()) // for a name, any address counts
	var inodes []string
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, err := os.ReadFile(table)
		if err != nil && (table == "/proc/net/tcp" || !errors.Is(err, fs.ErrNotExist)) {
			return nil, fmt.Errorf("cannot tell an old process from a new one without Linux's /proc: %w", err)
		}
		for line := range strings.Lines(string(data)) {
			fields := strings.Fields(line)
			if len(fields) < 10 || fields[3] != listening {
				continue
			}
			addr, port := parseSocket(fields[1])
			if port == u.Port() && (!host.IsValid() || addr.IsUnspecified() || addr == host) {
				inodes = append(inodes, fields[9])
			}
		}
	}
	return inodes, nil
}

// parseSocket reads the kernel's ADDRESS:PORT, which is in hexadecimal, with the
// address in words of the machine's byte order.
func parseSocket(text string) (netip.Addr, string) {
	words, portText, _ := strings.Cut(text, ":")
	var raw []byte
	for word := range slices.Chunk([]byte(words), 8) {
		n, _ := strconv.ParseUint(string(word), 16, 32)
		raw = binary.NativeEndian.AppendUint32(raw, uint32(n))
	}
	addr, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return addr.Unmap(), strconv.FormatUint(port, 10)
}

// running reports whether a process on our network has exactly these arguments.
func running(args []string) bool {
	ours, _ := os.Readlink("/proc/self/ns/net")
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	return slices.ContainsFunc(dirs, func(dir string) bool {
		line, _ := os.ReadFile(dir + "/cmdline") // it may have ended
		if _, rest, _ := strings.Cut(string(line), "\x00"); rest != strings.Join(args, "\x00")+"\x00" {
			return false
		}
		theirs, _ := os.Readlink(dir + "/ns/net")
		return theirs == ours
	})
}
