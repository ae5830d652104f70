// Package nodes simulates a cluster's nodes and pods with kwok.
package nodes

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kwok/pkg/config"
	"sigs.k8s.io/kwok/pkg/kwok/cmd"
	"sigs.k8s.io/kwok/pkg/log"
)

const count = 3

// Stages is kwok's configuration: the life of a node and of a pod.
//
//go:embed stages.yaml
var Stages []byte

// Nodes returns the nodes that each cluster starts with.
func Nodes() []*corev1.Node {
	var nodes []*corev1.Node
	for i := 1; i <= count; i++ {
		name := fmt.Sprintf("node%d", i)
		nodes = append(nodes, &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
				corev1.LabelHostname:   name,
				corev1.LabelOSStable:   "linux",
				corev1.LabelArchStable: "amd64",
			}},
			Spec: corev1.NodeSpec{PodCIDR: fmt.Sprintf("10.244.%d.0/20", i*16)},
			Status: corev1.NodeStatus{Addresses: []corev1.NodeAddress{
				{Type: corev1.NodeInternalIP, Address: fmt.Sprintf("10.244.0.%d", i)},
			}},
		})
	}
	return nodes
}

// RunKwok runs kwok's controller, which reads its flags from os.Args.
func RunKwok(ctx context.Context) error {
	shared := pflag.NewFlagSet("kwok", pflag.ContinueOnError)
	shared.ParseErrorsAllowlist.UnknownFlags = true
	ctx, _ = log.InitFlags(ctx, shared)
	ctx, err := config.InitFlags(ctx, shared)
	if err != nil {
		return err
	}
	command := cmd.NewCommand(ctx)
	command.Flags().AddFlagSet(shared)
	return command.ExecuteContext(ctx)
}
