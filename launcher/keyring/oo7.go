package keyring

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/godbus/dbus/v5"
	ss "github.com/zalando/go-keyring/secret_service"

	"scope/launcher/keyring/internal/protocol"
)

// oo7ContentType is an attribute that oo7 adds to each new item, before it looks for an item to replace.
const oo7ContentType = "xdg:content-type"

// errNoLoginVisible does not imply that the user has signed out, because oo7 hides the items
// of a locked collection.
var errNoLoginVisible = fmt.Errorf("%w, unless a locked collection holds it", ErrNoLogin)

func (k Keyring) isOO7(ctx context.Context) bool {
	return filepath.Base(k.readServiceCommandLine(ctx)[0]) == "oo7-daemon"
}

// recreateItem replaces item with a new item that holds secret. In oo7, SetSecret changes only
// an in-memory copy, so a restart would restore the used refresh token. See
// server/src/item/mod.rs in https://github.com/linux-credentials/oo7.
func (k Keyring) recreateItem(ctx context.Context, item dbus.ObjectPath, secret ss.Secret) error {
	var label string
	var attributes map[string]string
	if err := k.getProperty(ctx, item, "Item", "Label", &label); err != nil {
		return err
	}
	if err := k.getProperty(ctx, item, "Item", "Attributes", &attributes); err != nil {
		return err
	}
	properties := map[string]dbus.Variant{protocol.SecretPrefix + "Item.Label": dbus.MakeVariant(label), protocol.SecretPrefix + "Item.Attributes": dbus.MakeVariant(attributes)}
	if err := k.createItem(ctx, getCollectionPath(item), properties, secret); err != nil || attributes[oo7ContentType] != "" {
		return err
	}
	// An item migrated from gnome-keyring is not replaced, and deleting it also removes the new
	// item from the file. It is deleted only now that CreateItem is known to work.
	if err := k.call(ctx, item, protocol.SecretPrefix+"Item.Delete").Err; err != nil {
		return err
	}
	return k.createItem(ctx, getCollectionPath(item), properties, secret)
}

func (k Keyring) createItem(ctx context.Context, collection dbus.ObjectPath, properties map[string]dbus.Variant, secret ss.Secret) error {
	var created, prompt dbus.ObjectPath
	if err := k.call(ctx, collection, protocol.SecretPrefix+"Collection.CreateItem", properties, secret, true).Store(&created, &prompt); err != nil {
		return err
	}
	if prompt != noObject {
		return ErrLocked
	}
	return nil
}
