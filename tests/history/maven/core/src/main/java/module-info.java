open module org.tally.core {
    exports org.tally.core;
}
