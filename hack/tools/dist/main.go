// Command dist is `make dist`.
package main

import (
	"context"
	"flag"
	"log"
	"path/filepath"

	"github.com/fleetwave/fleetwave/hack/internal/dist"
)

func main() {
	root := flag.String("root", "", "The repository, as an absolute path.")
	version := flag.String("version", "", "The version to give everything. The default is the chart's.")
	flag.Parse()
	if err := dist.Build(context.Background(), filepath.Join(*root, "dist"), *version, dist.GoBuild(*root)); err != nil {
		log.Fatal(err)
	}
}
