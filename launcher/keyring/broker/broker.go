// Package broker is a Secret Service server that holds one item, for an untrusted client in a sandbox.
//
// It implements only the calls that Codex makes to the message bus and to the service. It has no
// connection to the session bus, and forwards nothing. It does not inspect the item: the
// [Secret] decides what the client can read, and whether it can write.
package broker

import (
	"context"
	"errors"
	"io"

	"github.com/godbus/dbus/v5"
	ss "github.com/zalando/go-keyring/secret_service"

	"scope/launcher/keyring/internal/protocol"
)

const (
	itemPath    = dbus.ObjectPath(protocol.ServicePath + "/collection/scope/1")
	sessionPath = dbus.ObjectPath(protocol.ServicePath + "/session/1")
)

var errUnsupportedCall = errors.New("unsupported method, object path or arguments")

// A Secret is the value of the broker's item. An error from either method denies the client's call.
type Secret interface {
	Read(context.Context) ([]byte, error)
	Write(context.Context, []byte) error
}

// Serve handles the D-Bus calls of one untrusted client until it disconnects or sends a
// malformed message. The only item is secret, with the attributes by which Codex looks up the
// credentials of codexHome.
func Serve(ctx context.Context, conn io.ReadWriter, codexHome string, secret Secret) {
	client, err := authenticateClient(conn)
	if err != nil {
		return
	}
	b := broker{attributes: protocol.BuildAttributes(codexHome), secret: secret}
	for {
		call, err := client.readCall()
		if err != nil {
			return
		}
		body, err := b.handleCall(ctx, call)
		if client.writeReply(call, body, err) != nil {
			return
		}
	}
}

// A broker holds the state of one client's connection.
type broker struct {
	attributes map[string]string
	secret     Secret
	cipher     *sessionCipher // nil until OpenSession
}

func (b *broker) handleCall(ctx context.Context, call *dbus.Message) ([]any, error) {
	iface, _ := call.Headers[dbus.FieldInterface].Value().(string)
	member, _ := call.Headers[dbus.FieldMember].Value().(string)
	path, _ := call.Headers[dbus.FieldPath].Value().(dbus.ObjectPath)
	isItemAccessible := path == itemPath && b.cipher != nil

	switch method := iface + "." + member; {
	case method == protocol.DBusPrefix+"Hello":
		return []any{clientName}, nil
	case method == protocol.DBusPrefix+"AddMatch", method == protocol.DBusPrefix+"RemoveMatch", method == protocol.SecretPrefix+"Session.Close":
		return nil, nil
	case method == protocol.DBusPrefix+"GetNameOwner":
		return []any{serverName}, nil
	case method == protocol.DBusPrefix+"Properties.Get" && len(call.Body) == 2 && call.Body[1] == "Locked":
		return []any{dbus.MakeVariant(false)}, nil
	case method == protocol.SecretPrefix+"Service.OpenSession":
		return b.openSession(call.Body)
	case method == protocol.SecretPrefix+"Service.SearchItems":
		return b.searchItems(call.Body)
	case method == protocol.SecretPrefix+"Item.GetSecret" && isItemAccessible:
		return b.getSecret(ctx)
	case method == protocol.SecretPrefix+"Item.SetSecret" && isItemAccessible:
		return nil, b.setSecret(ctx, call.Body)
	}
	return nil, errUnsupportedCall
}

func (b *broker) openSession(args []any) ([]any, error) {
	var algorithm string
	var input dbus.Variant
	if dbus.Store(args, &algorithm, &input) != nil || algorithm != dhAlgorithm {
		return nil, errUnsupportedCall
	}
	clientKey, _ := input.Value().([]byte)
	cipher, serverKey, err := negotiateCipher(clientKey)
	if err != nil {
		return nil, err
	}
	b.cipher = cipher
	return []any{dbus.MakeVariant(serverKey), sessionPath}, nil
}

func (b *broker) searchItems(args []any) ([]any, error) {
	var query map[string]string
	if err := dbus.Store(args, &query); err != nil {
		return nil, err
	}
	unlocked, locked := []dbus.ObjectPath{itemPath}, []dbus.ObjectPath{}
	for name, value := range b.attributes {
		if queried, ok := query[name]; ok && queried != value {
			unlocked = locked
		}
	}
	return []any{unlocked, locked}, nil
}

func (b *broker) getSecret(ctx context.Context) ([]any, error) {
	value, err := b.secret.Read(ctx)
	if err != nil {
		return nil, err
	}
	iv, encrypted := b.cipher.encrypt(value)
	return []any{ss.Secret{Session: sessionPath, Parameters: iv, Value: encrypted, ContentType: protocol.ContentType}}, nil
}

func (b *broker) setSecret(ctx context.Context, args []any) error {
	var secret ss.Secret
	if err := dbus.Store(args, &secret); err != nil {
		return err
	}
	value, err := b.cipher.decrypt(secret.Parameters, secret.Value)
	if err != nil {
		return err
	}
	return b.secret.Write(ctx, value)
}
