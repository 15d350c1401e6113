package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/problem"
)

const allowEmptyUsage = "print the result in spite of this `code`: empty-cpu-list"

func cpusetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cpuset LIST",
		Short: "Print a CPU list in its usual spelling, as a mask, or as YAML",
		Example: `  safecfg cpuset '0-7,^3'
  safecfg cpuset 0,20 --as yaml
  safecfg cpuset 0,20 --as mask
  safecfg cpuset --from-mask 00000000,00000003`,
		Args: cobra.ExactArgs(1),
	}
	fromMask := cmd.Flags().Bool("from-mask", false, "read a hexadecimal mask, not a list")
	choiceFlag(cmd, cmd.PersistentFlags(), "as", "", "the form to print", "list", "mask", "yaml")
	allowFlag(cmd, allowEmptyUsage)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		parse := cpuset.Parse
		if *fromMask {
			parse = cpuset.ParseMask
		}
		cpus, err := parse(args[0])
		if err != nil {
			return err
		}
		return printCPUs(cmd, cpus)
	})
	cmd.AddCommand(reserveCommand())
	return cmd
}

func reserveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reserve --cores N",
		Short: "Print the CPUs of whole cores, from the boot CPU's NUMA node first and never isolated",
		Example: `  safecfg cpuset reserve --cores 2
  safecfg cpuset reserve --cores 2 --node 1 --rest`,
		Args: cobra.NoArgs,
	}
	cores := cmd.Flags().Int("cores", 0, "how many cores to reserve")
	node := cmd.Flags().Int("node", 0, "take them from this NUMA node")
	spread := cmd.Flags().Bool("spread", false, "take them from each NUMA node in turn")
	rest := cmd.Flags().Bool("rest", false, "print the other online CPUs instead")
	sysfs := cmd.Flags().String("sysfs", "/sys", "the `directory` of sysfs, or of a copy")
	cobra.CheckErr(cmd.MarkFlagRequired("cores"))
	cmd.MarkFlagsMutuallyExclusive("node", "spread")
	allowFlag(cmd, allowEmptyUsage)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		topology, err := cpuset.ReadTopology(os.DirFS(*sysfs))
		if err != nil {
			return err
		}
		var cpus cpuset.Set
		switch {
		case cmd.Flags().Changed("node"):
			cpus, err = topology.ReserveOnNode(*node, *cores)
		case *spread:
			cpus, err = topology.ReserveSpread(*cores)
		default:
			cpus, err = topology.Reserve(*cores)
		}
		if err != nil {
			return err
		}
		if *rest {
			cpus = topology.Online.Difference(cpus)
		}
		return printCPUs(cmd, cpus)
	})
	return cmd
}

func printCPUs(cmd *cobra.Command, cpus cpuset.Set) error {
	if cpus.IsEmpty() && !slices.Contains(allowed(cmd), cpuset.ErrEmpty) {
		return problem.New(cpuset.ErrEmpty, "", "the result has no CPU, and systemd and cgroups take an empty list for no limit",
			"leave at least one CPU in it or, if its reader takes it for none, allow "+string(cpuset.ErrEmpty))
	}
	quoted, err := cpuset.Quote(cpus)
	if err != nil {
		return err
	}
	forms := map[string]string{"list": cpus.String(), "mask": cpus.Mask(), "yaml": quoted}
	return printResult(cmd, struct {
		List string `json:"list"`
		Mask string `json:"mask"`
		CPUs []int  `json:"cpus"`
	}{forms["list"], forms["mask"], append([]int{}, cpus.List()...)}, forms[cmd.Flag("as").Value.String()]+"\n")
}
