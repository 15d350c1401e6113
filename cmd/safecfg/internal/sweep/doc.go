// Package sweep finds the kubectl, oc and helm calls in shell scripts and Ansible
// tasks that name no kubeconfig, and so go to whichever cluster the user of the
// moment last chose.
//
// A call is pinned by --kubeconfig, or by a KUBECONFIG that reaches it: exported
// earlier, put before the command, or in the environment of its task, block or
// play. An empty value pins nothing, and sudo and ssh drop the variable.
//
// Nothing is run. The sweep reads a script in order, and follows its variables,
// functions and aliases, wrappers such as timeout and xargs, and the text given to
// sh -c, eval and ssh. It takes every branch. Where a variable is defined
// elsewhere, its name decides: $KUBECTL and {{ openshift_client_binary }} are
// programs, and $KUBECONFIG_FLAG pins. [Script] and [Tasks] read one file, and
// [Warnings] then follows KUBECONFIG from file to file.
//
// It leaves out subcommands that need no cluster, and scripts that show that they
// run in a pod.
package sweep
