package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"scope/launcher/auth"
	"scope/session/services"
	"scope/session/settings"
)

func newLoginCommand() *cobra.Command {
	command := &cobra.Command{Use: "login", Short: "Unlock the keyring, and sign in to ChatGPT", Args: cobra.NoArgs}
	deviceCode := command.Flags().Bool("device-auth", false, "sign in with a code, from a browser on any device")

	command.RunE = newRunE(func(ctx context.Context, _ []string) error {
		return withServices(ctx, func(backend *services.Services, _ settings.Settings) error {
			hasLogin, err := backend.Auth.Unlock(ctx)
			if err != nil {
				return err
			}
			if hasLogin {
				fmt.Println("The keyring is unlocked, and holds a login. To replace it, run `scope login` again.")
				return nil
			}
			return backend.Auth.Login(ctx, *deviceCode, os.Stdout)
		})
	})
	command.AddCommand(&cobra.Command{
		Use: auth.TokenWriterCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: newRunE(func(ctx context.Context, _ []string) error { return auth.RunTokenWriter(ctx, os.Stdin) }),
	})
	return command
}

func newLogoutCommand() *cobra.Command {
	return &cobra.Command{
		Use: "logout", Short: "Revoke and remove Scope's own login", Args: cobra.NoArgs,
		RunE: newRunE(func(ctx context.Context, _ []string) error {
			return withServices(ctx, func(backend *services.Services, _ settings.Settings) error {
				userLoginRemains, err := backend.Auth.Logout(ctx, os.Stdout)
				if userLoginRemains {
					fmt.Println("Your own Codex still has a login in the keyring, which Scope will use. `codex logout` ends that one.")
				}
				return err
			})
		}),
	}
}
