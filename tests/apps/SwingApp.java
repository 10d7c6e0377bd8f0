// A Swing app that takes orders on stdin and reports what happens to it on stdout.
// Usage: java SwingApp.java NAME

import java.awt.*;
import java.awt.event.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import javax.swing.*;
import javax.swing.event.*;
import javax.swing.table.DefaultTableModel;
import javax.swing.text.JTextComponent;

public class SwingApp {
  static final PrintStream OUT = new PrintStream(System.out, true, StandardCharsets.UTF_8);
  static JFrame window;

  static void report(String event, Object value) {
    String json = String.valueOf(value);
    if (value instanceof String) json = '"' + json.replace("\n", "\\n") + '"';
    OUT.println("[\"" + event + "\", " + json + "]");
  }

  static Box column(Component... parts) {
    Box box = Box.createVerticalBox();
    for (Component part : parts) box.add(part);
    return box;
  }

  static void show(Component... parts) {
    window.setContentPane(column(parts));
    window.revalidate();
  }

  static <T extends JComponent> T named(String name, T widget) {
    widget.getAccessibleContext().setAccessibleName(name);
    return widget;
  }

  static JButton button(String label) {
    JButton button = new JButton(label);
    button.addActionListener(e -> report("clicked", label));
    return button;
  }

  static JTextComponent watched(String event, JTextComponent field) {
    field.getDocument().addDocumentListener(new DocumentListener() {
      public void insertUpdate(DocumentEvent e) { report(event, field.getText()); }
      public void removeUpdate(DocumentEvent e) { insertUpdate(e); }
      public void changedUpdate(DocumentEvent e) {}
    });
    return field;
  }

  static void form() {
    JSlider volume = named("Volume", new JSlider(0, 100, 0));
    volume.addChangeListener(e -> report("volume", volume.getValue()));
    JSpinner count = named("Count", new JSpinner());
    count.addChangeListener(e -> report("count", count.getValue()));
    JCheckBox agree = new JCheckBox("Agree");
    agree.addItemListener(e -> report("agree", agree.isSelected()));
    show(
        watched("name", named("Name", new JTextField())),
        named("Password", new JPasswordField("hunter2-secret")),
        new JScrollPane(watched("notes", named("Notes", new JTextArea()))),
        volume, count, agree);
  }

  static void controls() {
    JMenu file = new JMenu("File");
    for (String name : new String[] {"Open", "Export"})
      file.add(name + "...").addActionListener(e -> report("menu", name));
    window.setJMenuBar(new JMenuBar());
    window.getJMenuBar().add(file);
    JComboBox<String> fruit = new JComboBox<>(new String[] {"Apple", "Banana", "Cherry"});
    fruit.addActionListener(e -> report("fruit", fruit.getSelectedItem()));
    JTabbedPane tabs = new JTabbedPane();
    for (String name : new String[] {"First", "Second"}) tabs.add(name, new JLabel("On page " + name));
    tabs.addChangeListener(e -> report("tab", tabs.getSelectedIndex()));
    JList<String> pets = new JList<>(new String[] {"Cat", "Dog", "Eel"});
    pets.addListSelectionListener(e -> report("pet", pets.getSelectedValue()));
    JLabel pad = new JLabel("Pad");
    pad.addMouseListener(new MouseAdapter() {
      public void mousePressed(MouseEvent e) {
        report("pad", java.util.List.of(e.getButton(), e.getClickCount()));
      }
    });
    Box items = column();
    for (int index = 0; index < 60; index++) items.add(button("Item " + index));
    JScrollPane pane = new JScrollPane(items);
    pane.setPreferredSize(new Dimension(200, 120));
    pane.getVerticalScrollBar().addAdjustmentListener(e -> {
      if (e.getValue() > 0) report("scrolled", e.getValue());
    });
    show(fruit, tabs, pets, pad, pane);
  }

  static void tree() {
    JTree tree = new JTree();
    for (int row = 3; row > 0; row--) tree.expandRow(row);
    tree.addTreeSelectionListener(e -> report("chosen", java.util.Arrays.toString(tree.getSelectionPaths())));
    show(tree);
  }

  static void table(int count) {
    DefaultTableModel rows = new DefaultTableModel(new String[] {"Name", "Code"}, 0);
    for (int row = 1; row <= count; row++) rows.addRow(new String[] {"Row " + row, "c" + row});
    rows.addTableModelListener(e -> report("cell", rows.getValueAt(e.getFirstRow(), e.getColumn())));
    JTable table = new JTable(rows);
    table.getSelectionModel().addListSelectionListener(e -> {
      for (int row : table.getSelectedRows()) report("row", rows.getValueAt(row, 0));
    });
    show(new JScrollPane(table));
  }

  public static void main(String[] args) throws Exception {
    SwingUtilities.invokeAndWait(() -> {
      window = new JFrame(args[0]);
      window.setSize(420, 400);
      window.setVisible(true);
    });
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = orders.readLine()) != null; ) {
      String[] words = line.split("\\W+");
      SwingUtilities.invokeAndWait(() -> {
        switch (words[1]) {
          case "form" -> form();
          case "controls" -> controls();
          case "tree" -> tree();
          case "table" -> table(Integer.parseInt(words[2]));
        }
        SwingUtilities.invokeLater(() -> report("done", null));
      });
    }
    System.exit(0);
  }
}
