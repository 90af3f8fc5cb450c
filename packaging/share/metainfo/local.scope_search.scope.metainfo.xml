<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.scope_search.scope</id>
  <name>Scope</name>
  <summary>Draw around anything on the screen, and get an answer</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Press a hotkey, draw around anything on the screen, and read an answer with its sources.
      Only the pixels inside the line leave the machine.
    </p>
    <p>
      The search is made by Codex, with your ChatGPT login, in a sandbox that can reach nothing else of yours.
      Text and QR codes are read on this machine.
    </p>
  </description>
  <launchable type="desktop-id">scope-search.desktop</launchable>
  <provides>
    <binary>scope</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
