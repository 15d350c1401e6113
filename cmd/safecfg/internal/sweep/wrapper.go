package sweep

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs the command in its arguments. Those that run it
// somewhere with a kubeconfig of its own are not here: docker, k3s, microk8s.
type wrapper struct {
	valueFlags string // the flags whose value is the next argument
	operands   int    // how many arguments come before the command
	clears     bool   // it does not pass KUBECONFIG on
	shell      bool   // it joins the command's words, and gives them to a shell
	login      bool   // with no command, it runs its standard input
}

func wrapperFor(program string) (wrapper, bool) {
	switch program {
	case "sudo":
		return wrapper{valueFlags: "-u -g -h -p -C -D -R -T -U --user --group", clears: true, login: true}, true
	case "doas":
		return wrapper{valueFlags: "-u -C", clears: true}, true
	case "su", "runuser":
		return wrapper{valueFlags: "-s -g -G -u --shell", login: true}, true
	case "ssh":
		return wrapper{valueFlags: "-b -c -D -E -F -i -J -l -L -m -o -p -R -S", operands: 1, clears: true, shell: true, login: true}, true
	case "sshpass":
		return wrapper{valueFlags: "-p -f -d -P"}, true
	case "env":
		return wrapper{valueFlags: "-u -C --unset --chdir"}, true
	case "timeout":
		return wrapper{valueFlags: "-s -k --signal --kill-after", operands: 1}, true
	case "flock":
		return wrapper{valueFlags: "-w -E --wait --timeout", operands: 1}, true
	case "chroot", "taskset":
		return wrapper{operands: 1}, true
	case "xargs":
		return wrapper{valueFlags: "-a -d -E -I -L -n -P -s"}, true
	case "watch":
		return wrapper{valueFlags: "-n --interval", shell: true}, true
	case "parallel":
		return wrapper{valueFlags: "-j -n -N --jobs", shell: true}, true
	case "nice", "ionice":
		return wrapper{valueFlags: "-n -c"}, true
	case "command", "exec", "find", "nohup", "setsid", "stdbuf", "time":
		return wrapper{}, true
	}
	return wrapper{}, false
}

// unwrap returns the command that a wrapper runs, and leaves s.env as that gets it.
func (s *shell) unwrap(program string, w wrapper, args []text) []text {
	if program == "find" {
		i := slices.IndexFunc(args, func(arg text) bool { return arg.s == "-exec" || arg.s == "-execdir" })
		if i < 0 {
			return nil
		}
		return args[i+1:]
	}
	if w.clears {
		outer := s.env
		if s.env = s.env.through(program); program == "sudo" && preservesKubeconfig(w, args) {
			s.env = outer
		}
	}
	isSu := program == "su" || program == "runuser"
	for ; len(args) > 0; args = args[1:] {
		arg := args[0].s
		switch name, value, isAssignment := strings.Cut(arg, "="); {
		case program == "command" && oneOf(arg, "-v -V"):
			return nil
		case len(args) > 1 && (isSu || program == "flock") && oneOf(arg, "-c --command"):
			return []text{placed("sh", 0), placed("-c", 0), args[1]}
		case isSu && oneOf(arg, "- -l --login"), program == "env" && oneOf(arg, "- -i --ignore-environment --unset=KUBECONFIG"):
			s.env = s.env.through(program)
		case len(args) > 1 && oneOf(arg, w.valueFlags) && arg != "":
			if args = args[1:]; program == "env" && args[0].s == kubeconfigName {
				s.env = s.env.through(program)
			}
		case isSu && arg == "--":
			return args[1:]
		case isSu || strings.HasPrefix(arg, "-"):
		case w.operands > 0:
			w.operands--
		case isAssignment && !w.shell:
			if name == kubeconfigName {
				s.env = withKubeconfig(value)
			}
		default:
			return args
		}
	}
	return nil
}

// preservesKubeconfig looks for sudo's -E and --preserve-env.
func preservesKubeconfig(sudo wrapper, args []text) bool {
	for i := 0; i < len(args) && strings.HasPrefix(args[i].s, "-"); i++ {
		switch flag, names, some := strings.Cut(args[i].s, "="); {
		case flag == "--preserve-env":
			if !some || slices.Contains(strings.Split(names, ","), kubeconfigName) {
				return true
			}
		case !strings.HasPrefix(flag, "--") && strings.Contains(flag, "E"):
			return true
		case oneOf(args[i].s, sudo.valueFlags):
			i++
		}
	}
	return false
}
