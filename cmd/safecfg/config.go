package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// A configFile is a *File of package componentconfig or kubeadm.
type configFile interface {
	file
	SetRelease(name string) error
	Get(path string, into any) error
	Set(path string, value any) error
	Delete(paths ...string) error
}

// configKinds are the words of --kind.
var configKinds = map[string]componentconfig.Kind{
	"kubelet": componentconfig.Kubelet, "kube-proxy": componentconfig.KubeProxy, "scheduler": componentconfig.Scheduler,
	"audit": componentconfig.AuditPolicy, "encryption": componentconfig.Encryption,
	"authentication": componentconfig.Authentication, "authorization": componentconfig.Authorization,
	"admission": componentconfig.Admission, "pod-security": componentconfig.PodSecurity,
}

func configCommand() *cobra.Command {
	cmd := group("config", "Edit and read the configuration of kubeadm, the kubelet and the other components",
		configSetCommand(), configGetCommand(), configDeleteCommand())
	cmd.Long = cmd.Short + `.

FILE is the configuration of kubeadm (or its ConfigMap), the kubelet, kube-proxy or the
scheduler, an audit policy, or an encryption, authentication, authorization or admission
configuration. For - it is standard input, and an edit is printed.

A PATH is written as in logging.format, rules[0].level, plugins[PodSecurity].path, or
clusterDNS[+] for a new item. In kubeadm's file it may begin with the document's kind.`
	cmd.PersistentFlags().String("release", "", "judge by this `release` of Kubernetes")
	return cmd
}

func configSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set FILE PATH=VALUE...",
		Short: "Set fields, each as the type that its reader needs",
		Long:  "Set fields, each as the type that its reader needs. Write a list or a mapping in YAML or JSON.",
		Example: `  safecfg config set /var/lib/kubelet/config.yaml cpuManagerPolicy=static reservedSystemCPUs=0,20
  safecfg config set kubeadm.yaml 'apiServer.certSANs[+]=api.example'
  safecfg config set audit.yaml --kind audit 'rules=[{level: Metadata}]'`,
		Args: cobra.MinimumNArgs(1),
	}
	kind := choiceFlag(cmd, cmd.Flags(), "kind", "", "what FILE must be, so that it can be created", append([]string{"any"}, slices.Sorted(maps.Keys(configKinds))...)...)
	fromFiles := fromFileFlag(cmd)
	return writing(cmd, func(cmd *cobra.Command, args []string) error {
		assignments, err := readAssignments(cmd, args[1:], *fromFiles)
		if err != nil {
			return err
		}
		err = writeConfig(cmd, args[0], configKinds[*kind], func(f configFile) error {
			return each(assignments, func(a assignment) error { return f.Set(a.name, schema.Text(a.value)) })
		})
		if errors.Is(err, fs.ErrNotExist) && configKinds[*kind] == "" {
			return fmt.Errorf("%w; to create it, give --kind", err)
		}
		return err
	})
}

func configDeleteCommand() *cobra.Command {
	return writing(&cobra.Command{
		Use:     "delete FILE PATH...",
		Short:   "Remove fields and items",
		Example: "  safecfg config delete /var/lib/kubelet/config.yaml featureGates.CPUManager",
		Args:    cobra.MinimumNArgs(2),
	}, func(cmd *cobra.Command, args []string) error {
		return writeConfig(cmd, args[0], "", func(f configFile) error { return f.Delete(args[1:]...) })
	})
}

// readConfig reads source with package componentconfig, or else kubeadm.
func readConfig[S any](source S, first func(S) (*componentconfig.File, error), second func(S) (*kubeadm.File, error)) (configFile, error) {
	f, err := first(source)
	if mayBeKubeadm(err) {
		if f, err := second(source); !errors.Is(err, safecfg.ErrWrongType) {
			return f, err
		}
	}
	return f, err
}

// mayBeKubeadm reports whether package componentconfig found a file of another kind, or too large a one.
func mayBeKubeadm(err error) bool {
	return errors.Is(err, safecfg.ErrWrongType) || errors.Is(err, safecfg.ErrLimit)
}

func parseConfig(data []byte) (configFile, error) {
	return readConfig(data, componentconfig.Parse, kubeadm.Parse)
}

// writeConfig edits a file of either package. With a kind, it must be of that one.
func writeConfig(cmd *cobra.Command, path string, kind componentconfig.Kind, change func(configFile) error) error {
	edit := func(ctx context.Context, path string, edit func(configFile) error) ([]safecfg.Change, error) {
		opened := false
		open := func(f configFile) error {
			opened = true
			return edit(f)
		}
		changes, err := componentconfig.EditOrCreate(ctx, path, kind, func(f *componentconfig.File) error { return open(f) })
		if !opened && kind == "" && mayBeKubeadm(err) {
			if changes, err := kubeadm.Edit(ctx, path, func(f *kubeadm.File) error { return open(f) }); opened || !errors.Is(err, safecfg.ErrWrongType) {
				return changes, err
			}
		}
		return changes, err
	}
	return writeOrPipe(cmd, edit, parseConfig, path, func(f configFile) error {
		if piped, _ := f.(*componentconfig.File); kind != "" && piped.Kind() != kind {
			return problem.New(safecfg.ErrWrongType, "kind", "the input is not of kind "+string(kind), "leave out --kind, or give another file")
		}
		return withRelease(cmd, f, change)
	})
}

func configGetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get FILE PATH",
		Short:   "Print a field: text as it is, all else as JSON",
		Example: "  safecfg config get /var/lib/kubelet/config.yaml reservedSystemCPUs",
		Args:    cobra.ExactArgs(2),
	}
	reveal := cmd.Flags().Bool("reveal", false, "print keys and tokens too")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		f, err := loadConfig(cmd, args[0])
		if err != nil {
			return err
		}
		var value any
		if err := withRelease(cmd, f, func(f configFile) error { return f.Get(args[1], &value) }); err != nil {
			return err
		}
		if !*reveal {
			if slices.ContainsFunc(strings.FieldsFunc(args[1], func(r rune) bool { return strings.ContainsRune(`.[]"`, r) }), component.IsSecretField) {
				return usagef("%s holds a credential; add --reveal to print it", args[1])
			}
			redactSecrets(value)
		}
		if text, ok := value.(string); ok {
			return printResult(cmd, value, fmt.Sprintln(text))
		}
		return encodeJSON(cmd.OutOrStdout(), value)
	})
	return cmd
}

func loadConfig(cmd *cobra.Command, path string) (configFile, error) {
	if path == stdinPath {
		data, err := readStdin(cmd)
		if err != nil {
			return nil, err
		}
		return parseConfig(data)
	}
	return readConfig(path, componentconfig.Load, kubeadm.Load)
}

func redactSecrets(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			redactSecrets(item)
		}
	case map[string]any:
		for key, entry := range value {
			if redactSecrets(entry); component.IsSecretField(key) {
				value[key] = safecfg.Redacted
			}
		}
	}
}
