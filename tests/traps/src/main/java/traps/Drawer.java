package traps;

public class Drawer extends Till implements Clerk.Counted {}
