// Package part spreads what a cluster is sent over several ManifestWorks, its parts. It holds no client and reads no clock.
//
// Join reads a Set of parts as one work, so that no other package need know of them. Next takes them one safe step towards a Goal. It
// keeps nothing between calls, and any prefix of a step's writes is safe too, so the hub may die at any of them.
package part
