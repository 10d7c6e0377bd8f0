// The app's window in Swing: java -cp gson.jar SwingWindow.java URL
// The model is on the server at that address, as it is for a browser.

import com.google.gson.*;
import java.awt.*;
import java.awt.event.*;
import java.io.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.swing.*;
import javax.swing.event.*;
import javax.swing.text.*;

public class SwingWindow {
  static class Part {
    String kind, id, name;
    List<Part> children;
  }

  static class Layout {
    Part LAYOUT, DIALOG;
    List<Part> MENUS;
    String[] PLANS, CITIES;
  }

  static final Gson GSON = new Gson();
  static final Map<String, JComponent> widgets = new HashMap<>();
  static URI server;
  static Layout layout;
  static JFrame window;
  static JDialog dialog;
  static boolean updating;

  static <T> T call(String path, Object body, Class<T> type) {
    try {
      var link = server.resolve(path).toURL().openConnection();
      link.setDoOutput(true);
      link.getOutputStream().write(GSON.toJson(body).getBytes(StandardCharsets.UTF_8));
      try (var reply = link.getInputStream()) {
        return GSON.fromJson(new String(reply.readAllBytes(), StandardCharsets.UTF_8), type);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static void signal(Object... words) {
    // Signals that the app's own updates set off are not the user's.
    if (updating) return;
    for (JsonElement each : call("signals", List.of(List.of(words)), JsonArray.class)) {
      List<JsonElement> update = each.getAsJsonArray().asList();
      String name = update.get(0).getAsString();
      updating = !name.equals("ask") && !name.equals("tidy");
      try {
        update(name, update.subList(1, update.size()));
      } finally {
        updating = false;
      }
    }
  }

  @SuppressWarnings("unchecked")
  static void update(String name, List<JsonElement> args) {
    JComponent widget = args.isEmpty() ? null : widgets.get(args.get(0).getAsString());
    switch (name) {
      case "show" -> show(widget, args.get(1));
      case "fill" -> ((JList<String>) widget).setListData(GSON.fromJson(args.get(1), String[].class));
      case "enable" -> widget.setEnabled(args.get(1).getAsBoolean());
      case "later" -> {
        Timer timer = new Timer(args.get(0).getAsInt(), e -> signal(args.stream().skip(1).toArray()));
        timer.setRepeats(false);
        timer.start();
      }
      case "stall" -> {
        try {
          Thread.sleep(args.get(0).getAsInt());
        } catch (InterruptedException stopped) {
          System.exit(1);
        }
      }
      case "ask" -> {
        dialog = new JDialog(window, layout.DIALOG.name, true);
        dialog.add(build(layout.DIALOG));
        dialog.pack();
        dialog.setVisible(true);
        dialog.dispose();
        dialog = null;
        signal("closed");
      }
      case "tidy" -> {
        MenuSelectionManager.defaultManager().clearSelectedPath();
        if (dialog != null) dialog.setVisible(false);
      }
    }
  }

  static void show(JComponent widget, JsonElement value) {
    if (value.isJsonArray()) {
      for (JsonElement child : value.getAsJsonArray()) widget.add(widgets.get(child.getAsString()));
      widget.revalidate();
    } else if (widget instanceof JList<?> list) list.setSelectedValue(value.getAsString(), true);
    else if (widget instanceof JSpinner spin) spin.setValue(value.getAsDouble());
    else if (widget instanceof JComboBox<?> combo) combo.setSelectedItem(value.getAsString());
    else if (widget instanceof JCheckBox box) box.setSelected(value.getAsBoolean());
    else if (widget instanceof AbstractButton button) button.setText(value.getAsString());
    else if (widget instanceof JLabel label) label.setText(value.getAsString());
    else ((JTextComponent) widget).setText(value.getAsString());
  }

  static JComponent build(Part part) {
    String key = part.id;
    JComponent widget = switch (part.kind) {
      case "column" -> filled(Box.createVerticalBox(), part);
      case "row" -> filled(new JPanel(new FlowLayout(FlowLayout.LEFT)), part);
      case "toolbar" -> filled(new JToolBar(), part);
      case "group" -> {
        JPanel group = new JPanel();
        group.setLayout(new BoxLayout(group, BoxLayout.Y_AXIS));
        group.setBorder(BorderFactory.createTitledBorder(part.name));
        yield filled(group, part);
      }
      case "form" -> form(part);
      case "tabs" -> {
        JTabbedPane tabs = new JTabbedPane();
        for (Part page : part.children) tabs.add(page.name, build(page));
        tabs.addChangeListener(e -> signal("chosen", key, tabs.getTitleAt(tabs.getSelectedIndex())));
        yield tabs;
      }
      case "menu" -> {
        JMenu menu = new JMenu(part.name);
        menu.addChangeListener(e -> {
          if (menu.isSelected()) signal("opening", key);
        });
        yield filled(menu, part);
      }
      case "label", "status" -> new JLabel(part.name);
      case "button", "item" -> {
        AbstractButton button = part.kind.equals("item") ? new JMenuItem(part.name) : new JButton(part.name);
        button.addActionListener(e -> signal("clicked", key));
        yield button;
      }
      case "checkbox" -> {
        JCheckBox box = new JCheckBox(part.name);
        box.addActionListener(e -> signal("chosen", key, box.isSelected()));
        yield box;
      }
      case "editor" -> watched(new JTextArea(3, 14), "changed", key);
      case "spin" -> {
        JSpinner spin = new JSpinner(new SpinnerNumberModel(0, 0, 1e10, 1.0));
        JSpinner.NumberEditor editor = new JSpinner.NumberEditor(spin, "0.00");
        spin.setEditor(editor);
        watchedAtRest(editor.getTextField(), key);
        spin.addChangeListener(e -> signal("spun", key, spin.getValue()));
        yield spin;
      }
      case "combo" -> {
        JComboBox<String> combo = new JComboBox<>(layout.PLANS);
        combo.addActionListener(e -> signal("chosen", key, combo.getSelectedItem()));
        yield combo;
      }
      case "list" -> {
        JList<String> list = new JList<>();
        list.getAccessibleContext().setAccessibleName(part.name);
        list.setSelectionMode(ListSelectionModel.SINGLE_SELECTION);
        list.addListSelectionListener(e -> {
          if (!list.isSelectionEmpty()) signal("chosen", key, list.getSelectedValue());
        });
        yield list;
      }
      default -> field(part);
    };
    widgets.put(key, widget);
    return widget;
  }

  static JComponent filled(JComponent holder, Part part) {
    for (Part child : part.children) holder.add(build(child));
    return holder;
  }

  static JComponent form(Part part) {
    JPanel form = new JPanel(new GridBagLayout());
    GridBagConstraints last = new GridBagConstraints();
    last.gridwidth = GridBagConstraints.REMAINDER;
    last.fill = GridBagConstraints.HORIZONTAL;
    for (Part child : part.children) {
      JComponent widget = build(child);
      JLabel label = new JLabel();
      if (!List.of("label", "checkbox", "button").contains(child.kind)) {
        label.setText(child.name);
        label.setLabelFor(widget);
      }
      form.add(label);
      form.add(widget, last);
    }
    return form;
  }

  static JTextField field(Part part) {
    JTextField field = watched(new JTextField(14), "typed", part.id);
    field.addActionListener(e -> signal("activated", part.id));
    field.addFocusListener(new FocusAdapter() {
      public void focusLost(FocusEvent e) { signal("left", part.id); }
    });
    if (part.kind.equals("integer")) {
      ((AbstractDocument) field.getDocument()).setDocumentFilter(new DocumentFilter() {
        public void insertString(FilterBypass to, int at, String text, AttributeSet style) throws BadLocationException {
          replace(to, at, 0, text, style);
        }

        public void replace(FilterBypass to, int at, int length, String text, AttributeSet style) throws BadLocationException {
          if (text == null || text.matches("\\d*")) to.replace(at, length, text, style);
        }
      });
    } else if (part.kind.equals("completion")) {
      JPopupMenu offers = new JPopupMenu();
      offers.setFocusable(false);
      field.addKeyListener(new KeyAdapter() {
        public void keyReleased(KeyEvent e) {
          offers.setVisible(false);
          offers.removeAll();
          for (String city : layout.CITIES)
            if (!field.getText().isEmpty() && city.startsWith(field.getText()))
              offers.add(city).addActionListener(chosen -> field.setText(city));
          if (offers.getComponentCount() > 0 && e.getKeyCode() != KeyEvent.VK_ESCAPE)
            offers.show(field, 0, field.getHeight());
        }
      });
    }
    return field;
  }

  static <T extends JTextComponent> T watched(T field, String event, String key) {
    field.getDocument().addDocumentListener(new DocumentListener() {
      public void insertUpdate(DocumentEvent e) { signal(event, key, field.getText()); }
      public void removeUpdate(DocumentEvent e) { insertUpdate(e); }
      public void changedUpdate(DocumentEvent e) {}
    });
    return field;
  }

  /** A formatted field rewrites its text by emptying it first, which is no edit of its own. */
  static void watchedAtRest(JTextComponent field, String key) {
    field.getDocument().addDocumentListener(new DocumentListener() {
      public void insertUpdate(DocumentEvent e) {
        if (!updating) SwingUtilities.invokeLater(() -> signal("changed", key, field.getText()));
      }
      public void removeUpdate(DocumentEvent e) { insertUpdate(e); }
      public void changedUpdate(DocumentEvent e) {}
    });
  }

  public static void main(String[] args) throws Exception {
    server = URI.create(args[0]);
    layout = call("layout", 0, Layout.class);
    SwingUtilities.invokeAndWait(() -> {
      window = new JFrame("Address book");
      window.setJMenuBar(new JMenuBar());
      for (Part menu : layout.MENUS) window.getJMenuBar().add(build(menu));
      window.add(build(layout.LAYOUT));
      signal("start");
      window.setSize(1100, 620);
      window.setVisible(true);
    });
    var stream = server.resolve("orders").toURL().openStream();
    var orders = new BufferedReader(new InputStreamReader(stream, StandardCharsets.UTF_8));
    for (String line; (line = orders.readLine()) != null; ) {
      if (line.isEmpty()) continue;
      Object[] order = JsonParser.parseString(line.substring("data:".length())).getAsJsonArray().asList().toArray();
      SwingUtilities.invokeLater(() -> signal(order));
    }
    System.exit(0);
  }
}
