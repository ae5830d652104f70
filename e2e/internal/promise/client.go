package promise

import (
	"errors"
	"net/rpc"
)

// Client talks to a fleet's Watcher, which may be in another process. Each call first waits until the Watcher has judged
// all that has happened so far.
type Client struct{ rpc *rpc.Client }

// Dial connects to a Watcher that serves on a Unix socket.
func Dial(socket string) (Client, error) {
	connection, err := rpc.Dial("unix", socket)
	return Client{connection}, err
}

// Close ends the connection. The Watcher goes on.
func (c Client) Close() error { return c.rpc.Close() }

// Excuse says that the test is about to disturb a workload's pods, as a scale does, or its Service.
func (c Client) Excuse(of Workload) error {
	return c.rpc.Call("Watcher.Excuse", Notice{Of: of}, &none{})
}

// Aborting says that the test is about to abort a release that stands still. Any further pod of its image is a breach.
func (c Client) Aborting(of Workload, image string) error {
	return c.rpc.Call("Watcher.Aborting", Notice{Of: of, Image: image}, &none{})
}

// Cramp says that a workload has no room to surge, so that its floor allows for its own maxUnavailable from now on.
func (c Client) Cramp(of Workload) error {
	return c.rpc.Call("Watcher.Cramp", Notice{Of: of}, &none{})
}

// Discount says that some of a DaemonSet's nodes are about to stop being Ready.
func (c Client) Discount(of Workload, nodes int) error {
	return c.rpc.Call("Watcher.Discount", Notice{Of: of, Nodes: nodes}, &none{})
}

// Restoring calls a function that puts back works from a backup. They start no cluster, and put none in flight.
// That goes for every rollout, so the test must have the fleet to itself.
func (c Client) Restoring(restore func()) (err error) {
	err = c.rpc.Call("Watcher.Restoring", true, &none{})
	defer func() { err = errors.Join(err, c.rpc.Call("Watcher.Restoring", false, &none{})) }()
	restore()
	return err
}

// History returns what a workload's pods have been through so far.
func (c Client) History(of Workload) (history History, err error) {
	err = c.rpc.Call("Watcher.History", of, &history)
	return history, err
}

// Flights returns those that the rollouts in a namespace of the hub have had so far.
func (c Client) Flights(namespace string) (flights Flights, err error) {
	err = c.rpc.Call("Watcher.Flights", namespace, &flights)
	return flights, err
}

// Breaches returns each breach of some subjects once. A subject is a namespace, or the name of a rollout, a workload or a
// Service in the namespace default.
func (c Client) Breaches(subjects []string) (texts []string, err error) {
	err = c.rpc.Call("Watcher.Breaches", subjects, &texts)
	return texts, err
}
