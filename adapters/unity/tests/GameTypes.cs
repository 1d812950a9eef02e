// Global types that a game may have. The adapter must build beside them.

public class Path { }
public class File { }
public class Time { }
public class Action { }
public class Debug { }
public class Object { }
public class Ground { }
public class Physics { }
public class Stopwatch { }
public class Material { }
