// Package registry runs Debian's docker-registry for a test, on loopback, in plain HTTP and with a login.
package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetwave/fleetwave/internal/program"
)

// Program is the name to look for on PATH.
const Program = "docker-registry"

// The only login that the registry takes.
const (
	Username = "tester"
	Password = "open-sesame"
	// passwordHash is by bcrypt, at its lowest cost, since the registry checks it at every request.
	passwordHash = "$2b$04$EG4URMxFGSBOeuP1SRT7z.h4ewRspIK0EwDV0r1cc6dkPybV2qkRe"
)

// config replaces the package's own, which listens on every interface.
const config = `version: 0.1
log: {level: warn, accesslog: {disabled: true}}
http: {addr: %q, secret: test}
storage: {filesystem: {rootdirectory: %q}}
auth: {htpasswd: {realm: test, path: %q}}
`

// Start runs the program at path, with its files in folder, until stop is called. It returns once the registry listens at address.
func Start(ctx context.Context, path, folder string, log io.Writer) (address string, stop func(), err error) {
	address, err = program.FreeAddress()
	if err != nil {
		return "", nil, err
	}
	configFile, loginFile := filepath.Join(folder, "config.yml"), filepath.Join(folder, "htpasswd")
	if err := errors.Join(
		os.WriteFile(configFile, fmt.Appendf(nil, config, address, filepath.Join(folder, "data"), loginFile), 0o600),
		os.WriteFile(loginFile, []byte(Username+":"+passwordHash+"\n"), 0o600),
	); err != nil {
		return "", nil, err
	}
	command := exec.Command(path, "serve", configFile)
	// Any variable REGISTRY_* would override the configuration.
	command.Env = []string{}
	stop, err = program.Start(command, log)
	if err != nil {
		return "", nil, err
	}
	listens := func(context.Context) (bool, error) {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil, nil
	}
	if err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 30*time.Second, true, listens); err != nil {
		stop()
		return "", nil, fmt.Errorf("%s does not listen at %s: %w", Program, address, err)
	}
	return address, stop, nil
}
