package process

import (
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"syscall"
)

// FreeAddress returns a loopback address for a program to listen on.
//
// The port is left in TIME_WAIT. For a minute the kernel then offers it to no one else, such as a sandbox that is
// starting beside this one, while a Go listener, which sets SO_REUSEADDR, can still bind it.
func FreeAddress() (address string, err error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, listener.Close()) }()
	address = listener.Addr().String()
	caller, err := new(net.Dialer).Dial("tcp", address)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, caller.Close()) }()
	accepted, err := listener.Accept()
	if err != nil {
		return "", err
	}
	return address, accepted.Close()
}

// Lock waits for an exclusive lock on the file at path, which it creates if need be. Closing the file releases it.
func Lock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// WithholdInheritedFiles keeps the descriptors that this process inherited from the programs that it starts. Shells
// and test runners pass on copies of their output pipes, and wait until every copy is closed.
func WithholdInheritedFiles() error {
	entries, err := os.ReadDir("/dev/fd")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return nil
}
