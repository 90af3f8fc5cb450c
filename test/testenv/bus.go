package testenv

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/godbus/dbus/v5"
)

// busConfig has a private service directory, so the bus activates only the services that a test registers.
const busConfig = `<busconfig>
  <type>session</type>
  <listen>unix:path=%s</listen>
  <servicedir>%s</servicedir>
  <policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy>
</busconfig>`

func (env *Env) startSessionBus() { env.Setenv("DBUS_SESSION_BUS_ADDRESS=" + env.StartBus("bus")) }

// StartBus starts an empty bus and returns its address.
func (env *Env) StartBus(name string) string {
	socket, services := filepath.Join(env.RuntimeDir, name), filepath.Join(env.Dir, name+"-services")
	Check(os.MkdirAll(services, 0o700))
	config := env.WriteFile(filepath.Join(env.Dir, name+".conf"), fmt.Sprintf(busConfig, socket, services))
	daemon := env.Command("dbus-daemon", "--nofork", "--print-address", "--config-file", config).Launch()
	env.WaitUntil("the bus", func() bool { return daemon.Out.String() != "" })
	return "unix:path=" + socket
}

// ConnectBus returns a new connection to the session bus.
func (env *Env) ConnectBus() *dbus.Conn {
	conn := Must(dbus.Connect(env.Getenv("DBUS_SESSION_BUS_ADDRESS")))
	env.T.Cleanup(func() { conn.Close() })
	return conn
}

// RegisterActivatable makes the bus run command on demand to provide name, with the Env's current variables.
func (env *Env) RegisterActivatable(name, command string) {
	env.WriteFile(filepath.Join(env.Dir, "bus-services", name+".service"), "[D-BUS Service]\nName="+name+"\nExec="+command+"\n")
	Check(env.ConnectBus().BusObject().Call("org.freedesktop.DBus.ReloadConfig", 0).Err)
	env.Run("dbus-update-activation-environment", "--all")
}

// StartService starts p and waits until name has an owner on the session bus.
func (env *Env) StartService(name string, p *Process) *Process {
	env.T.Helper()
	bus := env.ConnectBus().BusObject()
	p.Launch()
	env.WaitUntil(name, func() (owned bool) {
		Check(bus.Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned))
		return owned
	})
	return p
}
