// Package client knows what sends kubectl, oc and helm to a server, user and
// namespace: their arguments, their variables and kubectl's preferences.
package client

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
)

const errRetarget safecfg.Code = "retarget"

// A tool is the name of a program, less its directory, its .exe and any version, as
// in helm3 or kubectl-1.34.
type tool string

var versionSuffix = lazy.Regexp(`([-_.]?v?\d+)*(\.exe)?$`)

func toolOf(program string) tool {
	return tool(versionSuffix().ReplaceAllString(strings.ToLower(filepath.Base(program)), ""))
}

// isClient reports whether the program's flags are known.
func (t tool) isClient() bool { return t == "kubectl" || t == "oc" || t == "helm" }

// takesKubeconfigFlag reports whether the flag may stand before args. It may not
// before the name of a plugin.
func (t tool) takesKubeconfigFlag(args []string) bool {
	if t != "kubectl" && t != "oc" {
		return t == "helm"
	}
	suffix := ""
	for _, word := range args {
		if strings.HasPrefix(word, "-") {
			break
		}
		suffix += "-" + strings.ReplaceAll(word, "-", "_")
		for _, prefix := range []tool{t, "kubectl"} { // oc runs kubectl's plugins too
			if _, err := exec.LookPath(string(prefix) + suffix); err == nil {
				return false
			}
		}
	}
	return true
}

// CheckArgs refuses a command that would leave the pinned server, user or namespace.
// Which flags take a value depends on the subcommand, so where an argument could be
// read as a flag, it is. No message quotes a flag's value.
func CheckArgs(program string, args []string, namespace string) error {
	t := toolOf(program)
	if err := t.checkEnvironment(args); err != nil {
		return err
	}
	// Another program may run a client, as timeout and k3s do, and do that through a third.
	if i := slices.IndexFunc(args, func(arg string) bool { return toolOf(arg).isClient() }); i >= 0 && !t.isClient() {
		err := CheckArgs(args[i], args[i+1:], namespace)
		for j, arg := range args[:i] {
			err = cmp.Or(err, toolOf(arg).checkEnvironment(args[j+1:]))
		}
		if args = args[:i]; err != nil {
			return err
		}
	}
	line := t.read(args)
	if t == "oc" && line.runs("login") {
		return problem.New(errRetarget, "", "oc login chooses its own server and user", "log in first, then pin the context that it makes")
	}
	for i, arg := range line.args {
		flag, value, attached := line.splitFlag(arg)
		if !attached && i+1 < len(args) {
			value = args[i+1]
		}
		switch {
		case t.isClient() && (flag == "-n" || flag == "--namespace") && value != namespace:
			return problem.New(errRetarget, "", fmt.Sprintf("the argument %s would leave the pinned namespace %q", flag, namespace),
				"remove it and pin that namespace; if it belongs to another flag or program, join it with = or put it after --")
		case line.retargets(flag, value):
			return problem.New(errRetarget, "", fmt.Sprintf("the argument %s would override the pinned server or user", flag),
				"remove it and pin a context that says so; if it belongs to another flag or program, join it with = or put it after --")
		}
	}
	return nil
}

// checkEnvironment refuses a program that would drop or change the pin's variables.
func (t tool) checkEnvironment(args []string) error {
	switch t {
	case "sudo", "su", "doas", "runuser", "pkexec", "ssh":
		return problem.New(errRetarget, "", fmt.Sprintf("%s would run the client without the pinned kubeconfig", t), "pin from inside "+string(t)+", not around it")
	case "env":
		for i, arg := range args {
			isValue := i > 0 && slices.Contains([]string{"-u", "--unset", "-C", "--chdir"}, args[i-1])
			if !isValue && !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
				break // the program that it runs
			}
			if arg == "-" || strings.HasPrefix(arg, "-i") || arg == "--ignore-environment" || choosesTarget(strings.TrimPrefix(strings.TrimPrefix(arg, "--unset="), "-u")) {
				return problem.New(errRetarget, "", "env would drop or change a variable that holds the pin", "leave KUBECONFIG and its like as they are, and pin a context that says so")
			}
		}
	}
	return nil
}

// A commandLine is the part of a command that its program reads for itself.
type commandLine struct {
	tool  tool
	args  []string
	words []string // the arguments that are surely no flag and no flag's value
	logs  bool     // the subcommand may be logs, or oc's build-logs
}

// read leaves out the arguments that are for a container.
func (t tool) read(args []string) commandLine {
	line := commandLine{tool: t, args: args}
	line.logs = slices.Contains(args, "logs") || slices.Contains(args, "build-logs")
	for i, arg := range args {
		if i > 0 && mayAwaitValue(args[i-1]) {
			continue
		}
		if !strings.HasPrefix(arg, "-") {
			line.words = append(line.words, arg)
		}
		if arg == "--" || t == "oc" && line.runs("rsh") && len(line.words) == 2 { // rsh stops at the pod's name
			line.args = args[:i]
			break
		}
	}
	return line
}

func (l commandLine) runs(subcommand ...string) bool {
	return len(l.words) >= len(subcommand) && slices.Equal(l.words[:len(subcommand)], subcommand)
}

// mayAwaitValue reports whether arg could be a flag that takes the next argument,
// even a --, as its value.
func mayAwaitValue(arg string) bool {
	switch arg {
	case "--stdin", "--tty", "--no-tty", "--rm", "--command", "--quiet", "--attach", "--as-root", "--share-processes":
		return false
	}
	return strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && strings.Trim(arg[1:], "itTq") != ""
}

// splitFlag returns the flag in arg and any value attached to it. Of short flags
// that are run together, as in -itn, it returns the one that could retarget.
func (l commandLine) splitFlag(arg string) (flag, value string, attached bool) {
	if strings.HasPrefix(arg, "--") {
		flag, value, attached = strings.Cut(arg, "=")
		return strings.ReplaceAll(flag, "_", "-"), value, attached // the clients do the same
	}
	letters, ok := strings.CutPrefix(arg, "-")
	if !ok || !l.tool.isClient() {
		return "", "", false
	}
	for i, c := range letters {
		switch {
		case c == 'n', c == 's' && l.tool != "helm": // helm's -s is --show-only
			return "-" + string(c), strings.TrimPrefix(letters[i+1:], "="), i+1 < len(letters)
		case l.takesValue(c), !unicode.IsLetter(c):
			return "", "", false // the rest is a value, as in -ojson
		}
	}
	return "", "", false
}

// takesValue reports whether a short flag does, in the commands that have a namespace.
func (l commandLine) takesValue(letter rune) bool {
	if letter == 'f' || letter == 'p' { // a file and a patch, but to logs they are --follow and --previous
		return !l.logs
	}
	return strings.ContainsRune("cekloLuvz", letter)
}

func (l commandLine) retargets(flag, value string) bool {
	switch flag {
	case "--server", "--kubeconfig", "--kube-context":
		return true // they mean the same to every program that has them
	case "--context": // to helm diff, helmfile and grep it is a number of lines
		_, err := strconv.Atoi(value)
		return err != nil || l.tool == "kubectl" || l.tool == "oc"
	}
	if !l.tool.isClient() {
		return false
	}
	switch flag {
	case "-s", "--kuberc", "--cluster", "--cache-dir", "--proxy-url",
		"--token", "--client-certificate", "--client-key", "--as", "--as-group", "--as-uid", "--as-user-extra",
		"--tls-server-name":
		return true
	case "--certificate-authority": // in these commands it is a registry's
		return l.tool != "oc" || !l.runs("image") && !l.runs("adm", "release") && !l.runs("adm", "catalog") && !l.runs("adm", "prune", "images")
	case "--insecure-skip-tls-verify", "--username", "--password":
		return l.tool != "helm" // there they are for a chart's repository
	case "--user": // in these commands it is the subject of a binding
		return !l.runs("create", "rolebinding") && !l.runs("create", "clusterrolebinding") && !l.runs("set", "subject")
	case "--config":
		return l.tool == "oc" // its old name for --kubeconfig
	}
	return strings.HasPrefix(flag, "--kube-") && flag != "--kube-version" // helm's names for the same
}
