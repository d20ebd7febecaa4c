package patchdeck;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What other source files can know of a class. It is read here rather than by a bytecode library,
 * so that the warm runner needs nothing beyond a JDK and JUnit.
 */
public final class ClassFile {
    private static final int SYNTHETIC = 0x1000;

    /** A field or a method. */
    static final class Member {
        String name;
        int access;
        boolean isConstant;
        boolean isMethod;
    }

    final File file;
    public final byte[] bytes;
    public final String name;
    final String superName;
    String sourceFile = "";
    /** Local, anonymous or synthetic: no other file can name it. */
    public boolean isHidden;
    final boolean isInterface;
    final boolean isPublic;
    /** Modifiers, supertypes and type parameters. */
    final String header;
    /** By their whole declaration, constant value included. */
    final Map<String, Member> members = new HashMap<>();
    /** Each {@code owner.method} that its code calls. */
    final Set<String> calls = new HashSet<>();

    private final DataInputStream in;
    private final Object[] pool;
    /** The bytes that hold line numbers, or lengths which count them. */
    private final BitSet ofLines = new BitSet();
    private byte[] withoutLines;

    ClassFile(File file) throws IOException {
        this(file, Files.readAllBytes(file.toPath()));
    }

    /** @param file null for a class from a jar */
    ClassFile(File file, byte[] bytes) throws IOException {
        this.file = file;
        this.bytes = bytes;
        in = new DataInputStream(new ByteArrayInputStream(bytes));
        in.readLong();
        pool = new Object[in.readUnsignedShort()];
        readPool();
        int access = in.readUnsignedShort();
        isHidden = (access & SYNTHETIC) != 0;
        isInterface = Modifier.isInterface(access);
        isPublic = Modifier.isPublic(access);
        name = constant();
        superName = constant();
        StringBuilder declaration = new StringBuilder().append(access).append(' ').append(superName);
        for (int n = in.readUnsignedShort(); n > 0; n--) {
            declaration.append(' ').append(constant());
        }
        readMembers();
        readMembers();
        header = declaration + readAttributes(new Member());
    }

    /** Every class file in a folder and below it. */
    public static List<File> under(File folder) throws IOException {
        if (!folder.exists()) {
            return Collections.emptyList();
        }
        try (Stream<Path> walk = Files.walk(folder.toPath())) {
            return walk.filter(path -> path.toString().endsWith(".class")).map(Path::toFile).collect(Collectors.toList());
        }
    }

    /** What is left of the bytes when the line numbers are taken out. */
    byte[] withoutLines() {
        if (withoutLines == null) {
            ByteArrayOutputStream kept = new ByteArrayOutputStream(bytes.length);
            for (int from = 0; from < bytes.length; ) {
                int to = ofLines.nextSetBit(from) < 0 ? bytes.length : ofLines.nextSetBit(from);
                kept.write(bytes, from, to - from);
                from = ofLines.nextClearBit(to);
            }
            withoutLines = kept.toByteArray();
        }
        return withoutLines;
    }

    private void readPool() throws IOException {
        Set<int[]> methods = new HashSet<>();
        for (int i = 1; i < pool.length; i++) {
            int tag = in.readUnsignedByte();
            if (tag == 1) {
                pool[i] = in.readUTF();
            } else if (tag == 3 || tag == 4) {
                pool[i] = in.readInt();
            } else if (tag == 5 || tag == 6) {
                pool[i++] = in.readLong();
            } else if (tag == 15) {
                in.skipBytes(3);
            } else if (tag == 7 || tag == 8 || tag == 16 || tag == 19 || tag == 20) {
                pool[i] = new int[] {in.readUnsignedShort()};
            } else {
                int[] pair = {in.readUnsignedShort(), in.readUnsignedShort()};
                pool[i] = pair;
                if (tag == 10 || tag == 11) {
                    methods.add(pair);
                }
            }
        }
        for (int[] method : methods) {
            calls.add(text(method[0]) + "." + text(method[1]));
        }
    }

    private String text(int index) {
        return pool[index] instanceof int[] ? text(((int[]) pool[index])[0]) : String.valueOf(pool[index]);
    }

    private String constant() throws IOException {
        return text(in.readUnsignedShort());
    }

    private void readMembers() throws IOException {
        for (int n = in.readUnsignedShort(); n > 0; n--) {
            Member member = new Member();
            member.access = in.readUnsignedShort();
            member.name = constant();
            String descriptor = constant();
            member.isMethod = descriptor.startsWith("(");
            int access = member.access & ~(Modifier.SYNCHRONIZED | Modifier.STRICT);
            String declaration = access + " " + member.name + descriptor + readAttributes(member);
            if ((access & SYNTHETIC) == 0 && !member.name.equals("<clinit>")) {
                members.put(declaration, member);
            }
        }
    }

    private String readAttributes(Member owner) throws IOException {
        StringBuilder seen = new StringBuilder();
        for (int n = in.readUnsignedShort(); n > 0; n--) {
            String attribute = constant();
            int length = in.readInt();
            int end = in.available() - length;
            int start = bytes.length - in.available();
            switch (attribute) {
                case "Code":
                    ofLines.set(start - Integer.BYTES, start);
                    skipToAttributesOfCode();
                    readAttributes(owner);
                    break;
                case "LineNumberTable":
                    ofLines.set(start - Integer.BYTES, start + length);
                    break;
                case "ConstantValue":
                    owner.isConstant = true;
                    seen.append(" = ").append(constant());
                    break;
                case "Signature":
                    seen.append(' ').append(constant());
                    break;
                case "Exceptions":
                case "PermittedSubclasses":
                    for (int count = in.readUnsignedShort(); count > 0; count--) {
                        seen.append(' ').append(constant());
                    }
                    break;
                case "InnerClasses":
                    for (int count = in.readUnsignedShort(); count > 0; count--) {
                        boolean isThis = constant().equals(name);
                        in.skipBytes(4);
                        int access = in.readUnsignedShort();
                        seen.append(isThis ? " nested " + access : "");
                    }
                    break;
                case "SourceFile":
                    sourceFile = constant();
                    break;
                case "EnclosingMethod":
                    isHidden = true;
                    break;
                default:
            }
            in.skipBytes(in.available() - end);
        }
        return seen.toString();
    }

    private void skipToAttributesOfCode() throws IOException {
        // The sizes of the stack and of the locals, the instructions, and the table of handlers.
        in.skipBytes(4);
        in.skipBytes(in.readInt());
        in.skipBytes(in.readUnsignedShort() * 8);
    }

    /** An annotation's targets, retention and defaults bear on its users, and are not compared here. */
    boolean isAnnotation() {
        return header.contains(" java/lang/annotation/Annotation");
    }
}
