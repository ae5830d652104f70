// Command surface fails if a built checkout has lost anything that a released one offered its users.
package main

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/fleetwave/fleetwave/hack/internal/surface"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: surface RELEASED CURRENT")
	}
	breaks, err := surface.Breaks(context.Background(), os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	if len(breaks) > 0 {
		log.Fatalf("What is released may only grow:\n%s", strings.Join(breaks, "\n"))
	}
}
