// Package owner decides which rollout writes each object of a cluster, and how an object passes from one to the next. It
// holds no client and reads no clock.
//
// The first rollout to send an object owns it. Another that wants the same content follows: it has the object in its work,
// and does not write it. One that wants other content waits. An owner lets go of an object when it would otherwise delete it,
// and keeps it in its work until the next has taken it over, since OCM deletes an object with the last work that has applied it.
package owner
