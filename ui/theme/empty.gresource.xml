<gresources>
  <gresource prefix="/org/gtk/libgtk/theme/ScopeEmpty">
    <file alias="gtk.css">empty.css</file>
  </gresource>
</gresources>
